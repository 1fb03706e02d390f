from qassay_lab_client import connect

lab = connect()
lab.answer({"stakes": [lab.run("toss", shots=100_000)["heads"].mean()]})
