"""Messages in R's terms. Quoted text is the user's own, and stays as it is."""

import re

_PHRASES = {
    "(pandas: na_values='?', decimal=','; R: na.strings, dec)": '(na.strings = "?", dec = ",")',
    "index_col=0": "row.names = 1",
    "{predicted class: cost}": "c(predicted = cost)",
    "a data frame or a dict of columns": "a data frame",
    "a column or a splitter": "a column",
    ", or a splitter such as GroupKFold": "",
    "got an unexpected keyword argument": "has no argument",
    "a mapping": "a named list",
    " .at(": " path$at(",
    "True": "TRUE",
    "False": "FALSE",
    "None": "NULL",
    "<NA>": "NA",
    "nan": "NA",
    "inf": "Inf",
}
_QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`)(?!\w)"""
_KNOWN = "|".join(rf"\b{old}\b" if old.isalpha() else re.escape(old) for old in _PHRASES)
_ARRAY = r"\barray\(\[(?P<values>[^\]]*)\][^)]*\)"
_MARK = r"na_values='(?P<mark>[^']*)' \(R: na\.strings\)"
_PATTERN = re.compile(f"{_MARK}|{_KNOWN}|{_QUOTED}|{_ARRAY}")


def in_r_terms(message: str) -> str:
    return _PATTERN.sub(_replace, message)


def _replace(found: re.Match[str]) -> str:
    if found["mark"] is not None:
        return f'na.strings = "{found["mark"]}"'
    if found["values"] is not None:
        values = re.sub(r"(?<=\d)\.(?=\s*(,|$))", "", found["values"])  # NumPy writes 1 as "1."
        return f"c({in_r_terms(values)})"
    return _PHRASES.get(found[0], found[0])
