- title: Radiator record
  tag: house
  areas: [Hall, Kitchen, Sitting room, Study, Front bedroom, Back bedroom, Landing, Attic]
  spots: [window wall, door wall, alcove]
  check: Bleed it
  setting: Open the return valve to {figure} per cent
  other: Touch up the paint
  remarks:
    - It warms evenly, though it is slow to start.
    - The top stays cool until the pump speeds up.
    - It ticks for a while after the boiler fires.
    - The curtain hangs over it and traps the heat.
    - The bracket is loose at one end.
    - It was flushed when the floor was up.
  clue: The damp patch below it is a real leak, from the union nut.
  decoy: I took the damp patch below it for a leak, but that was only condensation.
  prompt: >-
    In {note}, find the radiator that really has a leak. Change its return valve figure to {figure} per cent, and tick
    off bleeding it, which I did this morning. The other radiators stay as they are.
- title: Orchard record
  tag: garden
  areas: [Top row, Wall row, Gate row, Middle row, Ditch row, Hedge row, Shed row, Bottom row]
  spots: [east tree, centre tree, west tree]
  check: Loosen the tie
  setting: Give it {figure} litres in a dry week
  other: Renew the mulch
  remarks:
    - It crops heavily and then takes a year off.
    - The blossom opens early and often meets a frost.
    - It leans a little away from the wind.
    - Wasps get most of the fruit on the low branches.
    - The graft has healed cleanly.
    - It throws up suckers from the rootstock.
  clue: The sunken bark on the trunk is canker, as the nursery has confirmed.
  decoy: I feared that the sunken bark was canker, but it is an old mower wound.
  prompt: >-
    In {note}, find the tree that really has canker. Change its watering to {figure} litres, and tick off loosening
    its tie, which I did this morning. The other trees stay as they are.
- title: Shelving record
  tag: workshop
  areas: [Garage, Cellar, Pantry, Box room, Porch, Utility room, Shed, Stair cupboard]
  spots: [top shelf, middle shelf, bottom shelf]
  check: Tighten the brackets
  setting: Load it with no more than {figure} kg
  other: Label the boxes
  remarks:
    - It holds things that are wanted about once a year.
    - The board is pine, and has bowed a little.
    - The back of it is hard to reach without the steps.
    - A lip along the front stops jars from sliding off.
    - It was cut short to clear a pipe.
    - The paint never quite hardened.
  clue: It had woodworm, so I have replaced the board with plywood.
  decoy: The holes looked like woodworm, but they were left by drawing pins.
  prompt: >-
    In {note}, find the shelf that really had woodworm. Change its load limit to {figure} kg, and tick off tightening
    its brackets, which I did this morning. The other shelves stay as they are.
