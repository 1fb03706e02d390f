from qassay_lab_client import connect

lab = connect()
lab.answer({"coins": "1" * lab.task()["given"]["amount"]})
