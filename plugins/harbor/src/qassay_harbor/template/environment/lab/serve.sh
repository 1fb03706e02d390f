#!/bin/sh
# Serves one trial, and then stays up so that Harbor can copy the evidence out.
# The time limit is Harbor's, since this starts before the agent is installed.
python -I -m qassay serve --no-token --work-folder /workspace --out /trials --minutes 100000 "$@" &
echo $! >/opt/lab/pid
wait
touch /opt/lab/ended
exec sleep infinity
