from qassay_lab_client import connect

connect().answer({"stakes": [0.9]})
