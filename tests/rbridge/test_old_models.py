"""Models saved by every released R package must predict as they did. Never edit or remove one."""

from pathlib import Path

import pytest

FOLDERS = sorted((Path(__file__).parent / "saved").iterdir())


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_an_old_model_gives_its_old_answers(rscript, folder):
    rscript(f"""
        examples <- readRDS("{folder}/examples.rds")
        same <- function(found, expected) stopifnot(all.equal(found, expected, tolerance = 1e-7))
        open <- function(name) load_model(file.path("{folder}", paste0(name, ".ssvm")))
        stopifnot(length(examples) >= 5)
        for (name in names(examples)) with(examples[[name]], {{
          same(predict(fit, new), predicted)
          same(predict(fit, new, "decision"), decision)
          same(predict(open(name), type = "decision"), training)
          stopifnot(nzchar(summary(fit)$text))
        }})
        with(examples$plain, same(predict(open("plain"), new), predicted))
        stopifnot(is.finite(cross_validate(examples$bases$fit)$error))
    """)
