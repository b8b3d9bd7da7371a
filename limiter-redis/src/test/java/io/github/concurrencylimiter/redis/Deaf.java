package io.github.concurrencylimiter.redis;

import io.github.concurrencylimiter.spi.PermitStore;

/** Stands for a limiter, and ignores what a test does not override. */
class Deaf implements PermitStore.Listener {

    @Override
    public void onPermitFreed() {}

    @Override
    public void onShareFreed(String key) {}

    @Override
    public void onCounted(int running) {}

    @Override
    public void onLimitChanged() {}

    @Override
    public void onClosed() {}
}
