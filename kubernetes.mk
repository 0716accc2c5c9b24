IMAGE ?= localhost/collegium:dev
KIND_CLUSTER ?= collegium

.PHONY: crds image image-cuda kind-up kind-down kind-first-release soak test-e2e

# Helm never upgrades a chart's crds/ folder, so the chart renders its own copies as templates.
crds: install
	$(BIN)/python -m collegium_operator.crds crds charts/collegium/files

image:
	docker build --build-arg TORCH_INDEX=$(TORCH_INDEX) --tag $(IMAGE) .

# For sandboxes with an NVIDIA GPU. It is some gigabytes larger.
image-cuda:
	docker build --build-arg TORCH_INDEX=$(TORCH_INDEX) --target cuda --tag $(IMAGE)-cuda .

# The restart makes a second `make kind-up` run the new image, whose tag is the old one's.
kind-up: image
	kind get clusters | grep -qx $(KIND_CLUSTER) || kind create cluster --name $(KIND_CLUSTER) --config kind-config.yaml
	kind load docker-image --name $(KIND_CLUSTER) $(IMAGE)
	helm upgrade --install collegium charts/collegium --kube-context kind-$(KIND_CLUSTER) \
	  --namespace collegium-system --create-namespace --reset-then-reuse-values --set image.name=$(IMAGE)
	kubectl --context kind-$(KIND_CLUSTER) --namespace collegium-system rollout restart deployment
	kubectl --context kind-$(KIND_CLUSTER) --namespace collegium-system rollout status deployment --timeout 5m

kind-down:
	kind delete cluster --name $(KIND_CLUSTER)

# What tests/e2e upgrades from: the chart and the code of the release that wrote format version 1.
.venv/first-release: | install
	mkdir -p $@
	git archive 3af2bf6 | tar -x -C $@
	cp tests/e2e/first-release.Dockerfile $@/Dockerfile

kind-first-release: .venv/first-release
	docker build --build-arg IMAGE=$(IMAGE) --tag $(IMAGE)-first $<
	kind load docker-image --name $(KIND_CLUSTER) $(IMAGE)-first

soak: install
	COLLEGIUM_E2E_IMAGE=$(IMAGE) $(BIN)/python -m benchmarks.soak

E2E = COLLEGIUM_E2E_IMAGE=$(IMAGE) $(BIN)/pytest tests/e2e --timeout 900 --durations 10

test-e2e: install .venv/first-release
	$(E2E) -m alone
	$(E2E) -m "not alone" --numprocesses 3 --dist loadgroup
