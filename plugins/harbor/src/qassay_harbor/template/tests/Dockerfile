# The verifier's image.
$lab_layers
COPY test.sh reward.py /tests/
WORKDIR /tests
