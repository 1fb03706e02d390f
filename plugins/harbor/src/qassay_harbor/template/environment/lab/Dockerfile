# The lab's image. It draws the instance when it starts.
$lab_layers
COPY serve.sh end.sh /opt/lab/
RUN mkdir -m 777 /workspace
