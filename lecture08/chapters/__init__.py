"""A folder for each lesson, with all that is needed to show it. `log_scale` is the simplest.

Words that the chapters share:

- The *script* is the lesson's numbered file, such as 02_log_scale.py. A student may have edited it.
- A *knob* is a constant of the script, which is also a flag.
- A *fault* is a mistake in the script that a check has found by calling its functions.
- `say("key", n=3)`, `ask`, `why` and `setting` name a sentence in the folder's NN.toml, and give
  the values of its {fields}. A field called `d` is the number of decimals to print.
- `results` becomes the "results" of out/NN.json, so its keys can never be renamed. A key that
  starts with "_" is left out of that file.
- In a figure, whatever has `gid=ANSWER` is hidden until the class has guessed.
"""

from lecture08.errors import quiet_interrupts

quiet_interrupts()  # a chapter is the first thing that a script imports
