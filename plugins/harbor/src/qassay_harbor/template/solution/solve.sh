#!/bin/sh
cd /workspace && exec python /solution/reference.py
