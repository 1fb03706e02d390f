from pathlib import Path

folder, file = Path("ledger"), "claims.yaml"
folder.mkdir(exist_ok=True)
