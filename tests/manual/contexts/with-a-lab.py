import os

import numpy as np

from qassay_lab_client import connect

folder = os.environ["LAB_FOLDER"]
lab = connect(folder)
