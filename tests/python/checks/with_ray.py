"""Real Ray, with actors that know nothing of iotide."""

import os
import signal

import pytest
from common import bytes_in, bytes_read, data_in, read, runs_in
from on_ray import local_ray

import iotide


@pytest.fixture(scope="module")
def ray():
    # Had the actors' own variable any say, they would not count.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IOTIDE_GATHER", "no")
        with local_ray():
            patch.delenv("IOTIDE_GATHER")
            yield __import__("ray")


class Worker:
    def run(self, function, *arguments):
        return function(*arguments)


def new_actor(ray, **options):
    return ray.remote(Worker).options(**options).remote()


@pytest.fixture(scope="module")
def actors(ray):
    return [new_actor(ray, max_restarts=1, max_task_retries=-1) for _ in range(2)]


def test_on_clear_reconfigure_and_off(ray, actors, tmp_path):
    data = data_in(tmp_path)
    assert bytes_read(actors) == {}
    with iotide.configure_io_summary(actors, include=data):
        actors[1].run.remote(read, data, 20)
        assert bytes_read(actors) == bytes_read(actors, clear=True) == {0: 0, 1: 20}
        actors[0].run.remote(read, data, 3)
        assert bytes_read({7: actors[0], 4: actors[1]}) == {4: 0, 7: 3}
        iotide.configure_io_summary(actors[0], False)
        iotide.configure_io_summary(actors, timeline=True)
        actors[1].run.remote(read, data, 7)
        actors[1].run.remote(read, __file__, 100)
        assert bytes_read(actors) == {1: 7}
    assert bytes_read(actors) == {}


def test_a_sweep(ray, actors, tmp_path):
    data = data_in(tmp_path)
    with iotide.Sweep(tmp_path / "runs.jsonl", actors, include=data) as sweep, sweep.measure(1):
        ray.get([actor.run.remote(read, data, n) for n, actor in enumerate(actors, 1)])
    (run,) = runs_in(tmp_path / "runs.jsonl")
    assert (run["frontend"], run["n_workers"]) == ("ray", 2)
    assert bytes_in(run["records"]["1"][0]) == {"0": 1, "1": 2}


def test_a_busy_actor_is_absent(actors, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with iotide.configure_io_summary(actors):
        actors[0].run.remote(read, pipe, 1)
        with pytest.warns(iotide.AbsentRankWarning, match="rank 0.*did not answer"):
            assert 0 not in bytes_read(actors, timeout=1)
        pipe.write_text("go")
        assert set(bytes_read(actors)) == {0, 1}


def test_actors_that_restart_join_and_die(ray, actors, tmp_path):
    data = data_in(tmp_path)
    with iotide.configure_io_summary(actors, include=data):
        actors[1].run.remote(read, data, 20)
        os.kill(ray.get(actors[0].run.remote(os.getpid)), signal.SIGKILL)
        grown = [*actors, new_actor(ray)]
        ray.get([actor.run.remote(read, data, 1) for actor in grown])
        assert bytes_read(grown) == {1: 21}
        ray.get([actor.run.remote(read, data, 300) for actor in grown])
        assert bytes_read(grown) == {0: 300, 1: 321, 2: 300}
    assert bytes_read(grown) == {}

    doomed_first = grown[::-1]
    with pytest.raises(ray.exceptions.RayActorError), iotide.configure_io_summary(doomed_first):
        ray.get(doomed_first[0].run.remote(os._exit, 1))
    with pytest.warns(iotide.AbsentRankWarning, match="rank 0: it has died"):
        assert bytes_read(doomed_first) == {}
