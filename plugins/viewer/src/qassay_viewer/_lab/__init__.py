"""The pages of trials and campaigns."""
