"""g.tec's amplifiers, through g.Pype."""
