"""Which examples would prove a model exact, and what slips past those that were chosen?"""
