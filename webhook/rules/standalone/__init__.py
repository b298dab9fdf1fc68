"""What holds only where raygate runs clusters itself."""

from webhook.rules.rule import family
from webhook.rules.standalone import features

FAMILY = family("Standalone mode", features)
