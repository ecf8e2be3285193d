"""Write the saved files that every later release must open: python tests/storage/keep_examples.py

Run it once for each new format. It refuses to replace a format's files without --replace, which is
only for a format that has not been released.
"""

import json
import shutil
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from reference.results import MAKERS, answers, as_plain, trial

from pystructsvm import storage

folder = Path(__file__).parent / "saved" / f"format_{storage.FORMAT}"
if folder.exists() and sys.argv[1:] != ["--replace"]:
    sys.exit(f"{folder} exists. Raise storage.FORMAT, or pass --replace if it was never released.")
results = {name: make(trial()) for name, make in MAKERS.items()}
shutil.rmtree(folder, ignore_errors=True)
folder.mkdir(parents=True)
(folder / "schema.json").write_text(json.dumps(storage.schema(), indent=1, sort_keys=True) + "\n")
trial().to_csv(folder / "data.csv")
for name, result in results.items():
    result.save(folder / f"{name}.ssvm")
    tables = {key: as_plain(table) for key, table in answers(result, trial()).items()}
    (folder / f"{name}.json").write_text(json.dumps(tables) + "\n")
