"""What a manifest does not show of the processes in its pods."""

from webhook.base.doubt import Doubt

WHICH_RAY = Doubt("raygate cannot tell which Ray the image runs")
UNKNOWN_RAY = Doubt("raygate does not know this release of Ray")
AT_RUN_TIME = Doubt("part of the command is known only at run time")
OWN_COMMAND = Doubt("a command or a hook of the pod's own may make up for it")
UNSEEN_VARIABLE = Doubt("envFrom or a command may set the variable")
OPERATOR_VARIABLE = Doubt("the policy does not state kuberay.defaultContainerEnvs")
OTHER_LISTENER = Doubt("something else in the pod may listen there")
BY_THE_ENTRYPOINT = Doubt("the image's entrypoint may start Ray")
IN_THE_IMAGE = Doubt("the image may have it")
