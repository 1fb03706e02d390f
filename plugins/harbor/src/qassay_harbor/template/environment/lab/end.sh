#!/bin/sh
# Ends the trial, and waits until its folder is complete.
[ -e /opt/lab/ended ] || kill -TERM "$(cat /opt/lab/pid)"
until [ -e /opt/lab/ended ]; do
    sleep 0.1
done
