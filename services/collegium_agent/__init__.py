"""An agent: runs one workflow for one campaign. It never executes the code that it writes."""
