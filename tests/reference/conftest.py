import pytest

pytest.register_assert_rewrite("harness", "problems")


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    """An empty working folder, and an Open MPI that starts without looking for networks."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMPI_MCA_pml", "ob1")
    monkeypatch.setenv("OMPI_MCA_btl", "^tcp,ofi,openib,uct")
    monkeypatch.setenv("OMPI_MCA_ess_singleton_isolated", "1")
