"""The paper's trained addition recogniser: its encoder, its data, its training and its audit."""
