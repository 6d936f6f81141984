import pytest

from satzilla.collection.answers import read_answers
from satzilla.solvers.instances import Instance


@pytest.mark.parametrize(
    "text",
    [
        "a.cnf,SAT\nset/b.cnf,unsat\n",
        "Answer;File\r\nsatisfiable;a.cnf\r\nUNSAT;set\\b.cnf\r\n",
        "SAT a.cnf\nUNSAT b.cnf\n",
        ",formula,verdict\n,a.cnf,SAT\n,b.cnf,UNSAT\n,c.cnf,unknown\n",
    ],
)
def test_columns_may_stand_in_any_order(tmp_path, text):
    (tmp_path / "answers.csv").write_text(text)
    instances = [Instance(f"set/{name}.cnf", name) for name in "abc"]
    assert read_answers(tmp_path / "answers.csv", instances) == {"a": "SAT", "b": "UNSAT"}
