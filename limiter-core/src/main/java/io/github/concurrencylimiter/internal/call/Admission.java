package io.github.concurrencylimiter.internal.call;

import io.github.concurrencylimiter.Rejection;

/** How a blocking call was decided. A rejection is no exception yet, since most go to a fallback. */
sealed interface Admission permits CallPermit, Admission.Refused {

    record Refused(Rejection rejection) implements Admission {}
}
