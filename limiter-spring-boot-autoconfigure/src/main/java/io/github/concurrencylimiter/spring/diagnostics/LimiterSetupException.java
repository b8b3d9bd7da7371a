package io.github.concurrencylimiter.spring.diagnostics;

import org.jspecify.annotations.Nullable;

/** A mistake that stops the start. Its message is the description and the action, on a line each. */
public final class LimiterSetupException extends IllegalArgumentException {

    private static final long serialVersionUID = 1L;

    private final String description;
    private final String action;

    /**
     * Reports a mistake.
     *
     * @param description where it is and what is wrong, with settings spelt as in YAML
     * @param action how to mend it
     */
    public LimiterSetupException(String description, String action) {
        this(description, action, null);
    }

    /** Reports a mistake that another exception brought to light. */
    public LimiterSetupException(String description, String action, @Nullable Throwable cause) {
        super(description + "\n" + action, cause);
        this.description = description;
        this.action = action;
    }

    /** Where the mistake is and what is wrong. */
    public String description() {
        return description;
    }

    /** How to mend it. */
    public String action() {
        return action;
    }
}
