package io.github.concurrencylimiter.proofs;

import java.util.List;

/** What each of two threads does, and what must hold afterwards. */
abstract class Racing {

    List<Runnable> threads = List.of();
    Runnable check = () -> {};

    Racing between(Runnable one, Runnable other) {
        threads = List.of(one, other);
        return this;
    }

    Racing then(Runnable check) {
        this.check = check;
        return this;
    }
}
