from tests.cluster.containment import Containment


class TestBehindBothWalls(Containment):
    pass
