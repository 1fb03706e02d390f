FROM $base_image
# The list is complete, and with --no-deps pip asks the index for nothing that is not on it.
COPY requirements.txt /opt/lab/requirements.txt
RUN python -m pip install --no-cache-dir --no-deps --requirement /opt/lab/requirements.txt
COPY wheels /opt/lab/wheels
RUN python -m pip install --no-cache-dir --no-index --no-deps /opt/lab/wheels/*.whl
