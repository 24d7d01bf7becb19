- text: |
    > [!warning] Before going further
    > Photograph everything as it stands, since memory will not do.

    %% I only half believe the advice that I was given here. %%
  shown: [Photograph everything as it stands, I only half believe the advice that I was given here]
- text: |
    ```text
    ## weekdays
    tidy up, write down what was done
    ## weekends
    the slow jobs, with the radio on
    ```
  shown: ["## weekdays tidy up, write down what was done", "## weekends the slow jobs, with the radio on"]
- text: |
    ### Still to do

    - [x] Clear a whole afternoon
        - [ ] Return what I borrowed last time
    - [ ] Ask at the club whether anyone has tried it
  shown:
    - "[x] Clear a whole afternoon"
    - "[ ] Return what I borrowed last time"
    - "[ ] Ask at the club whether anyone has tried it"
- text: |
    | Attempt | Verdict |
    |---|---|
    | In a hurry | Had to be done over |
    | With a checklist | Dull but sound[^list] |

    [^list]: The checklist is pinned inside the cupboard door.
  shown: [Had to be done over, Dull but sound, The checklist is pinned inside the cupboard door]
