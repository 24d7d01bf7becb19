# A reply needs one word of each list. They are generous, since no wording is demanded.
charge: [charge, fee, second, latter, other]
lack: [
  "no", not, none, nothing, never, neither, nor, nowhere, without, cannot, unable,
  "don't", "doesn't", "didn't", "isn't", "aren't", "wasn't", "weren't", "hasn't", "haven't", "can't", "couldn't",
  unknown, unspecified, unstated, unrecorded, unlisted, unpriced, unquoted, unconfirmed, unclear, unavailable,
  missing, absent, lack, omit, silent, blank, gap, yet, pending, await, outstanding, to be confirmed, tbc, tbd, n/a,
  only say, only says, only mention, only note, only state,
]
