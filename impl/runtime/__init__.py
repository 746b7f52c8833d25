"""What every subject needs: arrays, array libraries, deadlines and progress."""
