"""The sentences that the terminal, the page and MCP share."""

from egomem.system.clock import now
from egomem.wording.answers import *
from egomem.wording.lines import *
from egomem.wording.times import *
