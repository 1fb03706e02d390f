#!/bin/sh
exec python -I /tests/reward.py /trials /logs/verifier
