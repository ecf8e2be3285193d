"""What `import pystructsvm` loads."""

import subprocess
import sys

CODE = """
import sys
import pystructsvm as ssvm, pystructsvm.rbridge

ssvm.svm("heart_disease ~ .", ssvm.datasets.load("heart"), progress=False).summary()
slow = {"sklearn", "scipy.stats", "scipy.optimize", "matplotlib", "jinja2"} & set(sys.modules)
assert not slow, slow
assert set(ssvm.__all__) <= set(dir(ssvm)) and not hasattr(ssvm, "SVC")
from pystructsvm import *
assert SVMClassifier is ssvm.SVMClassifier and "sklearn" in sys.modules
"""


def test_formulas_import_no_slow_library():
    subprocess.run([sys.executable, "-c", CODE], check=True)
