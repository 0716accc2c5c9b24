"""CustomResourceDefinitions, generated from the models in collegium.api."""
