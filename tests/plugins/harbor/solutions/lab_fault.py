"""Runs the job on which the toy device breaks."""

from qassay_lab_client import connect

connect().run("toss", shots=1, mishap="crash")
