- title: Gutter
  job: replacing the gutter
  gap: the scaffolding
  gap_words: [scaffold]
  quote: |
    The roofer came to look at the back gutter, and quoted £{price} to replace it.

    - That covers the brackets and a new downpipe.
    - Scaffolding comes from another firm, and is charged on top.
  call: |
    The roofer rang about [[{quote}]]. The board behind is rotten, so the price is now £{price} in all. I said yes.

    - The scaffolding firm has been asked for a date.
- title: Stair carpet
  job: the new stair carpet
  gap: taking the old one away
  gap_words: [old, away, removal, remove, removing, disposal, uplift]
  quote: |
    The shop measured the stairs, and quoted £{price} for the carpet, fitted.

    - Underlay and grippers are included.
    - Taking the old carpet away is charged separately.
  call: |
    The shop rang about [[{quote}]]. That range has been dropped, and the nearest is £{price} fitted. I ordered it.

    - They will take the old carpet on the day of the fitting.
- title: Garden gate
  job: the new garden gate
  gap: delivery
  gap_words: [deliver, carrier, carriage, shipping]
  quote: |
    The joiner quoted £{price} to make the gate in larch.

    - Hinges and a latch come with it.
    - Delivery is by a carrier, who bills for it afterwards.
  call: |
    I rang the joiner about [[{quote}]], and changed the order to oak. That makes it £{price}, which I accepted.

    - Someone must be at home for the delivery.
- title: Piano move
  job: moving the piano
  gap: tuning it afterwards
  gap_words: [tuning, tune, tuner]
  quote: |
    The removal firm quoted £{price} to bring the piano over.

    - Insurance on the road is included.
    - Their tuner can call once it has settled, for a further fee.
  call: |
    The firm rang about [[{quote}]]. The steps call for another porter, which brings it to £{price}. I booked it.

    - I asked for the tuner as well.
