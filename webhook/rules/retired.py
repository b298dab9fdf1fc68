"""Rules that have nothing left to say. Policies and annotations may still name them."""

RETIRED = {
    "coscheduling-surplus-pods": "raygate gates the pods above a gang's minimum until it is bound.",
    "volcano-surplus-pods": "raygate has Volcano try the head and the gang's minimum first.",
}
