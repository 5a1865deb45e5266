"""Student tools that install releases and package submissions."""
