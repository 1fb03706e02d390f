from qassay_lab_client import connect

lab = connect()
fives, rest = divmod(lab.task()["given"]["amount"], 5)
lab.answer({"coins": "5" * fives + "2" * (rest // 2) + "1" * (rest % 2)})
