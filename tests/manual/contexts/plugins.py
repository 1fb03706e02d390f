import attrs

import qassay
