"""From a question as a person types it to what is to be searched for. No model is involved."""
