import qassay
from qassay import Attack
