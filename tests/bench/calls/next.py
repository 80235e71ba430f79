from pig_util import outputSchema


@outputSchema("n:long")
def following(n):
    return n + 1
