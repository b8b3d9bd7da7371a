package io.github.concurrencylimiter.spring.diagnostics;

import java.util.LinkedHashSet;
import java.util.Set;

/** Gathers mistakes, so that one failed start shows them all. */
public final class Mistakes {

    private final Set<String> descriptions = new LinkedHashSet<>();
    private final Set<String> actions = new LinkedHashSet<>();

    public void add(String description, String action) {
        descriptions.add(description);
        actions.add(action);
    }

    public void add(LimiterSetupException mistake) {
        add(mistake.description(), mistake.action());
    }

    public void throwIfAny() {
        if (!descriptions.isEmpty()) {
            throw new LimiterSetupException(String.join("\n", descriptions), String.join("\n", actions));
        }
    }
}
