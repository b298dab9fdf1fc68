"""The dashboard, through which KubeRay submits a job or deploys an application."""

from webhook.base.objects import named
from webhook.ray.pods.defaults import completed_spec
from webhook.ray.pods.services import head_service
from webhook.ray.start.call import source_path, start_call
from webhook.ray.start.doubts import OTHER_LISTENER
from webhook.ray.start.listening import has_dashboard, has_local_dashboard, listening_ports
from webhook.ray.start.runtime import surely_fails
from webhook.ray.views import Cluster
from webhook.ray.workload.serve import deploys
from webhook.rules.applies_to import KUBERAY
from webhook.rules.consistency.listeners import runs_only_ray
from webhook.rules.rule import ERROR, Problem, Problems, cluster_rule


@cluster_rule(
    "dashboard-unreachable",
    ERROR,
    reason="KubeRay runs a RayJob or RayService through the dashboard, which it finds by the port "
    "name `dashboard`. Declaring any head port turns off the default list.",
    fix="Leave the dashboard on, and declare a head port named dashboard with its number, 8265.",
    failing="kind: RayJob\nheadContainer: {ports: [{name: web, containerPort: 8265}]}",
    passing="kind: RayJob\nheadContainer: {ports: [{name: dashboard, containerPort: 8265}]}",
    applies_to=KUBERAY,
)
def dashboard_unreachable(cluster: Cluster) -> Problems:
    head = cluster.head
    if not (cluster.embedded and cluster.is_created and head.containers):
        return
    path = (*head.container_path, "ports")
    port = named(head_service(cluster)["spec"]["ports"], "dashboard")
    is_needed = deploys(cluster.resource)
    if port is None:
        yield Problem(path, "has no port named dashboard", certain=is_needed)
        return
    call = start_call(head)
    certain = is_needed and call.complete and surely_fails(head)
    switch, host = call.settings.get("include-dashboard"), call.settings.get("dashboard-host")
    if switch and not has_dashboard(head):
        message = f"turns off the dashboard, which a {cluster.origin} needs"
        yield Problem(source_path(head, switch.source), message, "Remove it.", certain)
    elif len(completed_spec(head)["containers"]) == 1 and call.complete:  # No proxy is beside it.
        if host and has_local_dashboard(head):
            message = "keeps the dashboard from KubeRay, which calls from outside the pod"
            yield Problem(source_path(head, host.source), message, "Remove it.", certain=False)
        real = listening_ports(head).get("dashboard-port")
        if real and real != port.get("port") and "targetPort" not in port:
            message = f"leads KubeRay to port {port.get('port')}, but the dashboard is on {real}"
            is_alone = runs_only_ray(head) or OTHER_LISTENER
            yield Problem(path, message, certain=certain and is_alone)
