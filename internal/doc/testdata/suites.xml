<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="all" tests="4" failures="1" errors="1">
  <testsuite name="empty" tests="0" failures="0" errors="0" skipped="0"></testsuite>
  <testsuite name="suite" tests="4" failures="1" errors="1" skipped="1">
    <testcase name="passes" classname="suite" time="1.250">
      <system-out>output</system-out>
    </testcase>
    <testcase name="&lt;script&gt;alert(1)&lt;/script&gt;&lt;img src=//example.org/x onerror=alert(2)&gt; a|b `c` [[d]] ![e](//example.org/e) ]]&gt; \x1b[2J\x00�\u202e\n# end" classname="suite">
      <failure type="kind" message="why">&lt;script&gt;alert(1)&lt;/script&gt;&lt;img src=//example.org/x onerror=alert(2)&gt; a|b `c` [[d]] ![e](//example.org/e) ]]&gt; \x1b[2J\x00�\u202e&#xA;# end</failure>
    </testcase>
    <testcase name="breaks" classname="suite">
      <error message="how"></error>
    </testcase>
    <testcase name="waits" classname="suite">
      <skipped message=""></skipped>
    </testcase>
  </testsuite>
</testsuites>
