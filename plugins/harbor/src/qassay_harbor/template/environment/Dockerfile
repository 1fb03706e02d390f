# The agent's image. Of qassay it has the lab's client alone.
FROM $base_image
COPY requirements.txt /opt/agent/requirements.txt
RUN python -m pip install --no-cache-dir --requirement /opt/agent/requirements.txt
COPY wheels /opt/agent/wheels
RUN python -m pip install --no-cache-dir --no-index --no-deps /opt/agent/wheels/*.whl
RUN mkdir -m 777 /workspace
ENV QASSAY_LAB_URL=$url
WORKDIR /workspace
