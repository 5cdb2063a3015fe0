"""The values that cross module borders."""

from egomem.records.answers import *
from egomem.records.corrections import *
from egomem.records.days import *
from egomem.records.footage import *
from egomem.records.objects import *
from egomem.records.offers import *
from egomem.records.periods import *
from egomem.records.recording import *
from egomem.records.steps import *
from egomem.records.things import *
from egomem.records.upkeep import *
from egomem.records.words import *
