package io.github.concurrencylimiter.spring.grpc;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.settings.SettingText;
import org.springframework.util.PatternMatchUtils;

/** The full names of some gRPC methods, such as {@code shop.Stock/*}. */
record MethodPattern(String text) {

    static MethodPattern parse(String typed, String setting) {
        // A request's path, which is what logs show, starts with a slash.
        String text = typed.strip().replaceFirst("^/", "");
        if (!text.matches("[\\w.*-]++/[\\w*-]++|[\\w.*-]*\\*")) {
            throw new LimiterSetupException(
                    setting + ".method is " + SettingText.quote(typed) + ", which is not a gRPC method.",
                    "Write package.Service/Method, with * for any text, such as \"shop.Stock/*\".");
        }
        return new MethodPattern(text);
    }

    boolean matches(String fullMethodName) {
        return PatternMatchUtils.simpleMatch(text, fullMethodName);
    }
}
