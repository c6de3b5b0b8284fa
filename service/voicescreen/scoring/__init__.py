"""The one vectorised path from validated rows to explained answers.

A row's numbers never depend on the rows beside it, to the last bit. So products use `np.vecmat`,
one BLAS call a row, and never `@`, whose rounding changes with the size of the batch.
"""
