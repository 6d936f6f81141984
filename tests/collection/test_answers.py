import pytest

from satzilla.collection.answers import read_answers
from satzilla.solvers.instances import Instance


@pytest.mark.parametrize(
    "text",
    [
        "a.cnf,SAT\nb.cnf,UNSAT\n",
        "SAT,a.cnf\nUNSAT,b.cnf\n",
        "answer,file\nSAT,a.cnf\nUNSAT,b.cnf\n",
        ",file,answer\n,a.cnf,SAT\n,b.cnf,UNSAT\n",
        ",answer\na.cnf,SAT\nb.cnf,UNSAT\n",
        "id,instance,result\n1,a.cnf,SAT\n2,b.cnf,UNSAT\n",
    ],
)
def test_the_columns_may_stand_in_any_order(tmp_path, text):
    (tmp_path / "answers.csv").write_text(text)
    instances = [Instance("set/a.cnf", "a"), Instance("set/b.cnf", "b")]
    assert read_answers(tmp_path / "answers.csv", instances) == {"a": "SAT", "b": "UNSAT"}
