alike: |
  What would I do differently another time? Start from [[{note}]] and look for the gaps.
plain: |-
  I should go about this as in [[{note}]], and remember [[{note}|what I learnt before]].
  The doubts in [[{alike}]] apply here too.
embeds: |-
  The same lessons hold here:

  ![[{note}#^lessons]]

  For how it began, see [[{note}#Background]].
table: |-
  | When | Read |
  |---|---|
  | Before starting | [[{note}\|the main note]] |
  | If stuck | [open points]({alike}.md) |
  | Afterwards | [the full account]({note}.md) |
