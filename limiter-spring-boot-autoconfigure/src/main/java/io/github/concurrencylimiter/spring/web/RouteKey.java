package io.github.concurrencylimiter.spring.web;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.settings.LimiterNames;
import io.github.concurrencylimiter.spring.settings.SettingText;
import java.util.regex.Pattern;
import org.springframework.web.util.pattern.PathPattern;

/**
 * Where a route finds a request's key.
 *
 * @param name of the header or the path variable; otherwise empty
 */
record RouteKey(Source source, String name) {

    /** A part of a request. */
    enum Source {
        HEADER,
        PATH,
        PRINCIPAL,
        CLIENT_ADDRESS
    }

    private static final Pattern HEADER_NAME = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");

    /** Parses the value of this setting, or says what is wrong with it. */
    static RouteKey parse(String text, PathPattern path, String setting) {
        int colon = text.indexOf(':');
        String source = LimiterNames.canonical(colon < 0 ? text : text.substring(0, colon));
        String name = colon < 0 ? "" : text.substring(colon + 1).strip();
        String subject = setting + " is " + SettingText.quote(text);
        if (source.equals("header") && HEADER_NAME.matcher(name).matches()) {
            return new RouteKey(Source.HEADER, name);
        }
        if (source.equals("path") && !name.isEmpty()) {
            return new RouteKey(Source.PATH, requireVariable(name, path, subject));
        }
        if (source.equals("principal") && colon < 0) {
            return new RouteKey(Source.PRINCIPAL, "");
        }
        if (source.equals("clientaddress") && colon < 0) {
            return new RouteKey(Source.CLIENT_ADDRESS, "");
        }
        throw new LimiterSetupException(
                subject + ", which is not a key.",
                "Write header:NAME, path:VARIABLE, principal or client-address, such as \"header:X-Tenant\".");
    }

    private static String requireVariable(String typed, PathPattern path, String subject) {
        String name = typed.replaceFirst("^\\{(.+)}$", "$1");
        if (!Pattern.compile("\\{\\*?" + Pattern.quote(name) + "[:}]")
                .matcher(path.getPatternString())
                .find()) {
            throw new LimiterSetupException(
                    subject + ", but the route's path " + path.getPatternString() + " has no such variable.",
                    "Name a variable of the path, as with path: \"/tenants/{tenant}/**\" and key: \"path:tenant\".");
        }
        return name;
    }
}
